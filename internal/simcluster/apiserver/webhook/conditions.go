package webhook

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	admissionv1 "k8s.io/api/admission/v1"
	kjson "k8s.io/apimachinery/pkg/util/json"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
)

var conditionEnv = sync.OnceValues(func() (*cel.Env, error) {
	return environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()).StoredExpressionsEnv().Extend(
		cel.Variable("object", cel.DynType), cel.Variable("oldObject", cel.DynType), cel.Variable("request", cel.DynType))
})

// programs maps an expression to its cel.Program.
var programs sync.Map

func compile(expression string) (cel.Program, error) {
	if program, ok := programs.Load(expression); ok {
		return program.(cel.Program), nil
	}
	env, err := conditionEnv()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(expression)
	if issues.Err() != nil {
		return nil, issues.Err()
	}
	program, err := env.Program(ast, cel.CostLimit(celconfig.PerCallLimit))
	if err == nil {
		programs.Store(expression, program)
	}
	return program, err
}

// matchConditions tells whether all of h's conditions hold. One that is false
// outweighs any that cannot be evaluated.
func (h *hook) matchConditions(request *admissionv1.AdmissionRequest) (bool, error) {
	if len(h.MatchConditions) == 0 {
		return true, nil
	}
	data, err := json.Marshal(request)
	if err != nil {
		return false, err
	}
	var fields map[string]any
	if err := kjson.Unmarshal(data, &fields); err != nil {
		return false, err
	}
	variables := map[string]any{"request": fields, "object": fields["object"], "oldObject": fields["oldObject"]}
	var errs []error
	for _, condition := range h.MatchConditions {
		holds, err := evaluate(condition.Expression, variables)
		if err != nil {
			errs = append(errs, fmt.Errorf("expression '%s' resulted in error: %w", condition.Expression, err))
		} else if !holds {
			return false, nil
		}
	}
	return len(errs) == 0, errors.Join(errs...)
}

func evaluate(expression string, variables map[string]any) (bool, error) {
	program, err := compile(expression)
	if err != nil {
		return false, err
	}
	result, _, err := program.Eval(variables)
	if err != nil {
		return false, err
	}
	holds, ok := result.Value().(bool)
	if !ok {
		return false, errors.New("it must evaluate to bool")
	}
	return holds, nil
}
