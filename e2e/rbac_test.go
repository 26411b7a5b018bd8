//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"reflect"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	rbacvalidation "k8s.io/component-helpers/auth/rbac/validation"
	"k8s.io/utils/ptr"

	"github.com/rollcheck/rollcheck/internal/base/kube"
	"github.com/rollcheck/rollcheck/internal/realcluster/controlplane"
	"github.com/rollcheck/rollcheck/internal/simcluster/apiserver"
	"github.com/rollcheck/rollcheck/internal/simcluster/kinds"
)

var _ = Describe("RBAC", Label("rbac"), Ordered, func() {
	var actual, sim *rest.Config

	BeforeAll(func(ctx SpecContext) {
		actual = startReal(ctx, version, controlplane.Options{Controllers: "clusterrole-aggregation"}).Config()
		sim = simulated(apiserver.New(apiserver.Options{Version: version}))
	})

	It("gives generated requests the same answers under generated roles", func(ctx SpecContext) {
		const accounts, requests = 60, 40
		random, codes := rand.New(rand.NewPCG(*seed, 0)), map[int]int{}
		for n := range accounts {
			g := grants{random, fmt.Sprint("account-", n)}
			objects := g.objects()
			for _, config := range []*rest.Config{actual, sim} {
				for _, o := range objects {
					Expect(send(ctx, config, "", creation(o)).code).To(Equal(http.StatusCreated), "%+v", o)
				}
			}
			// A real server learns of roles through informers. These are bound to the last that were made.
			for _, marker := range g.markers() {
				Eventually(func() string { return send(ctx, actual, g.user(), marker).allowed }, "1m", "10ms").Should(Equal("true"))
			}
			for range requests {
				r := g.request()
				want := send(ctx, actual, g.user(), r)
				got := send(ctx, sim, g.user(), r)
				if unexplainedCreation(version, want, got) {
					got.refusal = want.refusal
				}
				Expect(got).To(Equal(want), "%+v\nunder %s", r, must(json.Marshal(objects)))
				codes[want.code]++
			}
		}
		GinkgoWriter.Println("status codes:", codes)
		Expect(codes).To(And(HaveKey(http.StatusOK), HaveKey(http.StatusCreated), HaveKey(http.StatusForbidden), HaveKey(http.StatusNotFound)))
	})

	It("has the real server's default roles", func(ctx SpecContext) {
		if version != kinds.DefaultVersion {
			Skip("they are those of " + kinds.DefaultVersion.String())
		}
		for _, role := range []string{"view", "edit", "admin", "cluster-admin", "system:auth-delegator"} {
			account := strings.TrimPrefix(role, "system:")
			binding := &rbacv1.ClusterRoleBinding{
				ObjectMeta: metav1.ObjectMeta{Name: "default-" + account},
				RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: role}, Subjects: []rbacv1.Subject{{Kind: "ServiceAccount", Namespace: "default", Name: account}},
			}
			rules := func(config *rest.Config) sets.Set[string] { return rulesOf(ctx, config, grants{name: account}.user()) }
			send(ctx, actual, "", creation(binding))
			send(ctx, sim, "", creation(binding))
			Eventually(func() []string { return sets.List(rules(actual).SymmetricDifference(rules(sim))) }, "20s", "100ms").Should(BeEmpty(), role)
		}
	})

	It("issues and reviews tokens alike", func(ctx SpecContext) {
		var outcomes [2][]string
		for i, config := range []*rest.Config{actual, sim} {
			client := kubernetes.NewForConfigOrDie(config)
			accounts := client.CoreV1().ServiceAccounts("default")
			must(accounts.Create(ctx, &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "holder"}}, metav1.CreateOptions{}))
			issue := func(account string, spec authenticationv1.TokenRequestSpec) string {
				reply, err := accounts.CreateToken(ctx, account, &authenticationv1.TokenRequest{Spec: spec}, metav1.CreateOptions{})
				outcomes[i] = append(outcomes[i], fmt.Sprint(apierrors.ReasonForError(err), reply.Spec.Audiences, ptr.Deref(reply.Spec.ExpirationSeconds, 0)))
				return reply.Status.Token
			}
			review := func(token string, audiences ...string) {
				asked := &authenticationv1.TokenReview{Spec: authenticationv1.TokenReviewSpec{Token: token, Audiences: audiences}}
				status := must(client.AuthenticationV1().TokenReviews().Create(ctx, asked, metav1.CreateOptions{})).Status
				outcomes[i] = append(outcomes[i], fmt.Sprint(status.Authenticated, status.User.Username, status.User.Groups, status.Audiences))
			}
			issue("nobody", authenticationv1.TokenRequestSpec{})
			issue("holder", authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(60))})
			plain, forVault := issue("holder", authenticationv1.TokenRequestSpec{}), issue("holder", authenticationv1.TokenRequestSpec{Audiences: []string{"vault"}})
			review(plain)
			review(plain + "x")
			review(forVault)
			review(forVault, "vault", "other")
		}
		Expect(outcomes[1]).To(Equal(outcomes[0]))
	})
})

var _ = It("excuses a refusal with no reason only for a creation, before 1.32", Label("rbac"), func() {
	bare := rbacAnswer{refusal: `configmaps "c"` + noReason}
	lacking := func(verb string) rbacAnswer {
		return rbacAnswer{refusal: bare.refusal + `: User "u" cannot ` + verb + ` resource "configmaps"`}
	}
	old := kinds.Version{Minor: 31}
	Expect(unexplainedCreation(old, bare, lacking("create"))).To(BeTrue())
	Expect(unexplainedCreation(kinds.Version{Minor: 32}, bare, lacking("create"))).To(BeFalse())
	Expect(unexplainedCreation(old, bare, lacking("patch"))).To(BeFalse())
	Expect(unexplainedCreation(old, rbacAnswer{}, lacking("create"))).To(BeFalse())
})

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}

func as(config *rest.Config, user string) *rest.Config {
	config = rest.CopyConfig(config)
	config.Impersonate.UserName = user
	return config
}

// rulesOf returns a user's rules in the default namespace, with one verb and one resource in each.
func rulesOf(ctx context.Context, config *rest.Config, user string) sets.Set[string] {
	review := &authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: "default"}}
	review = must(kubernetes.NewForConfigOrDie(as(config, user)).AuthorizationV1().SelfSubjectRulesReviews().Create(ctx, review, metav1.CreateOptions{}))
	rules := sets.New[string]()
	for _, r := range review.Status.ResourceRules {
		for _, single := range rbacvalidation.BreakdownRule(rbacv1.PolicyRule{Verbs: r.Verbs, APIGroups: r.APIGroups, Resources: r.Resources, ResourceNames: r.ResourceNames}) {
			rules.Insert(single.String())
		}
	}
	for _, r := range review.Status.NonResourceRules {
		rules.Insert(fmt.Sprint(r))
	}
	return rules
}

type rbacRequest struct{ method, path, body string }

// rbacAnswer has the words of a refusal, the verb that rollcheck reads from them as missing, and
// the answer of a review.
type rbacAnswer struct {
	code                    int
	refusal, lacks, allowed string
}

// unexplainedCreation reports whether the servers differ only as they may before 1.32. If an update
// or an apply would create its object, and the user may not, a real server then gives no reason.
func unexplainedCreation(v kinds.Version, actual, sim rbacAnswer) bool {
	return v.Minor < 32 && strings.HasSuffix(actual.refusal, noReason) &&
		strings.HasPrefix(sim.refusal, actual.refusal) && strings.Contains(sim.refusal, " cannot create resource ")
}

// noReason ends a refusal that does not say what was missing.
const noReason = " is forbidden"

func send(ctx context.Context, config *rest.Config, user string, r rbacRequest) rbacAnswer {
	request := must(http.NewRequestWithContext(ctx, r.method, config.Host+r.path, strings.NewReader(r.body)))
	request.Header.Set("Content-Type", "application/json")
	if r.method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/apply-patch+yaml")
	}
	response, err := must(rest.HTTPClientFor(as(config, user))).Do(request)
	Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	body := must(io.ReadAll(response.Body))
	answer := rbacAnswer{code: response.StatusCode, allowed: gjson.GetBytes(body, "status.allowed").Raw}
	message := gjson.GetBytes(body, "message").Str
	if answer.lacks, _ = kube.Denied(metav1.Status{Code: int32(answer.code), Message: message}); answer.lacks != "" {
		// A real server goes on to name any role that is missing.
		answer.refusal, _, _ = strings.Cut(message, "RBAC: ")
		answer.refusal = strings.TrimSuffix(answer.refusal, ": ")
	}
	return answer
}

func creation(o kube.Object) rbacRequest {
	kind := reflect.TypeOf(o).Elem().Name()
	o.GetObjectKind().SetGroupVersionKind(rbacv1.SchemeGroupVersion.WithKind(kind))
	path := "/apis/rbac.authorization.k8s.io/v1/"
	if o.GetNamespace() != "" {
		path += "namespaces/" + o.GetNamespace() + "/"
	}
	return rbacRequest{http.MethodPost, path + strings.ToLower(kind) + "s", string(must(json.Marshal(o)))}
}
