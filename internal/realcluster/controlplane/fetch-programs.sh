#!/bin/sh
# Installs etcd, kube-apiserver, kube-controller-manager and kubectl from
# conda-forge, in FOLDER/VERSION/bin. A version that is there already is kept.
set -eu

if [ $# -lt 2 ]; then
	echo "usage: $0 FOLDER VERSION..." >&2
	exit 2
fi
mkdir -p "$1"
folder=$(cd "$1" && pwd)
shift

complete() {
	for program in etcd kube-apiserver kube-controller-manager kubectl; do
		[ -x "$1/bin/$program" ] || return 1
	done
}

for version in "$@"; do
	prefix=$folder/$version
	complete "$prefix" && continue
	if [ -d "$prefix/bin" ] && [ ! -d "$prefix/conda-meta" ]; then
		echo "$prefix/bin needs etcd, kube-apiserver, kube-controller-manager and kubectl: add the missing ones, or remove the folder to fetch all four." >&2
		exit 1
	fi
	if ! command -v micromamba >/dev/null; then
		echo "Fetching Kubernetes $version needs micromamba (https://mamba.readthedocs.io)." >&2
		echo "Install it, or put your own etcd, kube-apiserver, kube-controller-manager and kubectl in $prefix/bin." >&2
		exit 1
	fi
	echo "Fetching Kubernetes $version into $prefix" >&2
	micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
		"kubernetes-server=$version" "kubernetes-client=$version" etcd
done
