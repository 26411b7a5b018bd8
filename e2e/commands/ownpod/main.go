// Command ownpod looks itself up, as operators do, and writes what it found to a ConfigMap
// that its pod owns.
package main

import (
	"context"
	"log"
	"math"
	"os"
	"strconv"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	ctx, config, namespace := context.Background(), must(rest.InClusterConfig()), os.Getenv("NAMESPACE")
	cluster := kubernetes.NewForConfigOrDie(config)
	pod := must(cluster.CoreV1().Pods(namespace).Get(ctx, os.Getenv("HOSTNAME"), metav1.GetOptions{}))
	set := must(cluster.AppsV1().ReplicaSets(namespace).Get(ctx, metav1.GetControllerOf(pod).Name, metav1.GetOptions{}))
	review := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: config.BearerToken}}
	review = must(cluster.AuthenticationV1().TokenReviews().Create(ctx, review, metav1.CreateOptions{}))
	must(cluster.CoreV1().ConfigMaps(namespace).Create(ctx, &corev1.ConfigMap{
		ObjectMeta: metav1.ObjectMeta{
			Name: pod.Name, Labels: pod.Labels,
			OwnerReferences: []metav1.OwnerReference{{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID}},
		},
		Data: map[string]string{
			"deployment": metav1.GetControllerOf(set).Name, "user": review.Status.User.Username,
			"hostIsPod": strconv.FormatBool(must(os.Hostname()) == pod.Name),
		},
	}, metav1.CreateOptions{}))
	time.Sleep(math.MaxInt64)
}
