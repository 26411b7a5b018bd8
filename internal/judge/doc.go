// Package judge has no code. Its packages read a run's history, and say what went wrong and
// whether anything was tested. They start nothing and know no operator.
//
// An operator's intent is learnt from twins. A twin is a fresh install of the user's objects
// as they were at some moment. If the twins before and after an edit have different pods,
// the edit asks for a rollout; if they have the same, a restart is spurious.
//
//   - check is where to start. It has the checks, their excuses, and the waivers.
//   - finding is what comes out: the one model that every output shows.
//   - evidence says which release ran when, and what shows that it acted on an object.
//   - twin reads a fresh install's history, and matches its pods to those of the run.
//   - effective is a pod as its containers see it, with the ConfigMaps and Secrets it uses.
//   - declare has what a user says that an operator promises, such as its budget.
//   - replicas finds the field that says how many pods an object wants.
package judge
