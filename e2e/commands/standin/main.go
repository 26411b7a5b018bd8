// Command standin answers for the store's pods, as a command under "pods:" does. A pod is in
// sync if the API server knows it.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
)

type greeting struct {
	Namespace, Name string
	Exec            []string
}

func main() {
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	if err != nil {
		log.Fatal(err)
	}
	cluster := kubernetes.NewForConfigOrDie(config)
	listener, err := net.Listen("tcp", "127.0.0.1:"+os.Getenv("ROLLCHECK_PORT"))
	for err == nil {
		var conn net.Conn
		if conn, err = listener.Accept(); err == nil {
			err = errors.Join(answer(conn, cluster), conn.Close())
		}
	}
	log.Fatal(err)
}

func answer(conn net.Conn, cluster kubernetes.Interface) error {
	in := bufio.NewReader(conn)
	line, err := in.ReadBytes('\n')
	if err != nil {
		return err
	}
	var g greeting
	if err := json.Unmarshal(line, &g); err != nil {
		return err
	}
	if _, err := cluster.CoreV1().Pods(g.Namespace).Get(context.Background(), g.Name, metav1.GetOptions{}); err != nil {
		return err
	}
	if g.Exec != nil {
		_, err = io.WriteString(conn, `{"stdout": "ok"}`)
		return err
	}
	if _, err := http.ReadRequest(in); err != nil {
		return err
	}
	_, err = io.WriteString(conn, "HTTP/1.0 200 OK\r\n\r\nok")
	return err
}
