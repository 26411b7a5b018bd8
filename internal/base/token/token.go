// Package token makes and reads the tokens of simulated service accounts.
package token

import (
	"github.com/golang-jwt/jwt/v5"
	"k8s.io/apimachinery/pkg/types"
)

// Issuer is the API server, which is also the default audience.
const Issuer = "https://kubernetes.default.svc"

// key shows that a token is whole. It is no secret, since a token opens nothing for being
// signed: only a token review reads it. And so a run makes the same tokens every time.
var key = []byte("rollcheck")

// Claims are those of a Kubernetes token.
type Claims struct {
	jwt.RegisteredClaims
	Kubernetes Holder `json:"kubernetes.io"`
}

// Holder says whose a token is. It lasts only as long as each of these objects.
type Holder struct {
	Namespace string     `json:"namespace"`
	Account   Reference  `json:"serviceaccount"`
	Pod       *Reference `json:"pod,omitempty"`
	Secret    *Reference `json:"secret,omitempty"`
}

// Reference names an object. With no UID, any of that name will do.
type Reference struct {
	Name string    `json:"name"`
	UID  types.UID `json:"uid,omitempty"`
}

// Sign returns the token that has these claims.
func (c Claims) Sign() string {
	c.Issuer, c.Subject = Issuer, "system:serviceaccount:"+c.Kubernetes.Namespace+":"+c.Kubernetes.Account.Name
	if len(c.Audience) == 0 {
		c.Audience = jwt.ClaimStrings{Issuer}
	}
	signed, _ := jwt.NewWithClaims(jwt.SigningMethodHS256, c).SignedString(key) // Only a key of another type fails.
	return signed
}

// Parse fails for a token that Sign did not make, or that has expired.
func Parse(text string) (c Claims, err error) {
	_, err = jwt.ParseWithClaims(text, &c, func(*jwt.Token) (any, error) { return key, nil })
	return c, err
}
