// Package discover finds the parts of an operator in its repository: the main package, the
// install manifests, and samples that have pods. It builds and runs nothing.
//
// Each search lists every candidate, and then narrows the list by preferences, the surest
// first. A preference that no candidate meets is passed over. So a repository that is laid
// out as kubebuilder does gets kubebuilder's places, and any other gets the next best.
package discover
