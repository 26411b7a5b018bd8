// Package install installs rollcheck as a user does, and follows the manual with it.
// It tests what is committed. Run it with "make installs".
package install
