// Package base has no code. Its packages know Kubernetes' objects and users' files, and
// nothing of runs.
//
// The vocabulary of objects:
//
//   - kube has the keys, requests and writes that every other package speaks in.
//   - podstatus says whether a pod is ready, active or finished.
//   - cron finds the schedules by which an object asks for work every few minutes.
//   - tree edits JSON values, and has the syntax of the paths that users write.
//   - fieldpath reads an object by such a path, and compares two field by field.
//
// Reading and writing:
//
//   - strict decodes YAML within limits, and names the line and the near miss of a mistake.
//   - manifest reads objects from files, folders and kustomizations.
//   - printable keeps a user's text from commanding a terminal.
//   - writable finds out beforehand that a file could not be saved.
//
// Serving:
//
//   - memwire carries HTTP to a handler in memory, where virtual time can follow it.
//   - pki makes throwaway certificates.
//   - token issues and reads the tokens of service accounts.
package base
