// Command stopwatch is for tests of the clock. It takes an operator's place, and prints how
// long its timers and its requests take by its own clock. Given a command, it becomes that instead.
package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log"
	"net/http"
	"os"
	"syscall"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/flowcontrol"
)

func main() {
	if len(os.Args) > 1 {
		log.Fatal(syscall.Exec(os.Args[1], os.Args[1:], os.Environ()))
	}
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), nil).ClientConfig()
	if err != nil {
		log.Fatal(err)
	}
	client, err := rest.HTTPClientFor(config)
	if err != nil {
		log.Fatal(err)
	}
	// Like every operator, it has a timer that never rests.
	go func() {
		for range time.Tick(500 * time.Millisecond) {
			work()
		}
	}()
	if os.Getenv("RESYNC") != "" {
		resync(client, config.Host)
	}
	for i, timer := range []time.Duration{time.Millisecond, 700 * time.Millisecond, 9 * time.Second, 5 * time.Minute, 11 * time.Hour} {
		began := time.Now()
		if err := get(client, fmt.Sprint(config.Host, "/api/v1/namespaces/default/configmaps/", i)); err != nil {
			log.Fatal(err)
		}
		work()
		answered := time.Now()
		time.Sleep(timer)
		fmt.Println("request", answered.Sub(began), "timer", timer, "took", time.Since(answered))
	}
	select {}
}

// resync makes the same requests every minute, at the pace that a client's rate limiter allows.
func resync(client *http.Client, host string) {
	const requests, burst, perSecond = 20, 10, 5
	limiter := flowcontrol.NewTokenBucketRateLimiter(perSecond, burst)
	for {
		began := time.Now()
		for i := range requests {
			limiter.Accept()
			if err := get(client, fmt.Sprint(host, "/api/v1/namespaces/default/configmaps/", i)); err != nil {
				log.Fatal(err)
			}
		}
		fmt.Println("resync took", time.Since(began))
		time.Sleep(time.Minute)
	}
}

func get(client *http.Client, url string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Millisecond)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// work keeps a thread running for a few milliseconds of real time.
func work() { sha256.Sum256(make([]byte, 2<<20)) }
