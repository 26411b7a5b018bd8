package generate

// repairs make the fields of one struct agree with each other. Without them,
// nearly every object would be refused, and its defaults never compared.
var repairs = map[string]func(*source, Object){
	"PodSpec":         repairPodSpec,
	"DaemonSetSpec":   repairWorkload,
	"DeploymentSpec":  repairWorkload,
	"ReplicaSetSpec":  repairWorkload,
	"StatefulSetSpec": repairWorkload,
	"JobSpec":         repairJob,
	"ServiceSpec":     repairService,
	"Secret":          repairSecret,
	"Container": func(_ *source, o Object) {
		for _, name := range []string{"livenessProbe", "startupProbe"} {
			delete(child(o, name), "successThreshold")
		}
		delete(child(o, "readinessProbe"), "terminationGracePeriodSeconds")
	},
	"SecurityContext": func(_ *source, o Object) {
		if o["privileged"] == true {
			delete(o, "allowPrivilegeEscalation")
		}
	},
	"VolumeMount": func(_ *source, o Object) {
		if o["recursiveReadOnly"] != nil {
			o["readOnly"] = true
			delete(o, "mountPropagation")
		}
	},
	"TopologySpreadConstraint": func(_ *source, o Object) {
		if o["whenUnsatisfiable"] != "DoNotSchedule" {
			delete(o, "minDomains")
		}
	},
	"DownwardAPIVolumeFile": func(_ *source, o Object) {
		if ref := child(o, "resourceFieldRef"); ref != nil {
			ref["containerName"] = "main"
		}
	},
	"PersistentVolumeSpec": func(s *source, o Object) {
		if o["csi"] == nil && s.chance(0.9) {
			delete(o, "volumeAttributesClassName")
		}
		if o["local"] != nil {
			o["nodeAffinity"] = s.instantiate(samples.Values["VolumeNodeAffinity"][0])
		}
	},
}

func repairPodSpec(s *source, o Object) {
	volumes, claims := children(o, "volumes"), children(o, "resourceClaims")
	for _, c := range append(children(o, "initContainers"), children(o, "containers")...) {
		if len(volumes) == 0 {
			delete(c, "volumeMounts")
		}
		for _, mount := range children(c, "volumeMounts") {
			mount["name"] = pick(s, volumes...)["name"]
		}
		if resources := child(c, "resources"); resources != nil && len(claims) > 0 && s.chance(0.5) {
			resources["claims"] = []any{Object{"name": claims[0]["name"]}}
		}
	}
	for _, c := range children(o, "containers") {
		if s.chance(0.98) {
			delete(c, "restartPolicy")
		}
	}
	for _, c := range children(o, "initContainers") {
		if c["restartPolicy"] == nil && s.chance(0.98) {
			drop(c, "lifecycle", "livenessProbe", "readinessProbe", "startupProbe")
		}
	}
	if s.chance(0.9) {
		for _, p := range places(o) {
			if p.key() == "windowsOptions" && o["os"] != nil || p.key() == "sysctls" && o["hostNetwork"] == true {
				delete(p.parent, p.key())
			}
		}
	}
	if o["schedulingGates"] != nil {
		delete(o, "nodeName")
	}
}

func repairWorkload(s *source, o Object) {
	template := child(o, "template")
	ensure(ensure(template, "metadata"), "labels")["app"] = "web"
	o["selector"] = s.instantiate(pick(s, samples.Values["workload selector"]...))
	if s.chance(0.95) {
		drop(child(template, "spec"), "restartPolicy", "activeDeadlineSeconds")
	}
}

func repairJob(s *source, o Object) {
	if o["manualSelector"] == true {
		repairWorkload(s, o)
	}
	restart := pick(s, "Never", "OnFailure")
	if o["podFailurePolicy"] != nil {
		restart = "Never"
		delete(o, "podReplacementPolicy")
	}
	child(child(o, "template"), "spec")["restartPolicy"] = restart
	if o["completionMode"] == "Indexed" {
		o["completions"] = int64(5)
	} else if s.chance(0.95) {
		drop(o, "backoffLimitPerIndex", "successPolicy")
	}
	if o["backoffLimitPerIndex"] == nil {
		delete(o, "maxFailedIndexes")
	}
}

func repairService(s *source, o Object) {
	if s.chance(0.1) {
		return
	}
	if o["type"] != "LoadBalancer" {
		drop(o, "allocateLoadBalancerNodePorts", "loadBalancerClass", "loadBalancerSourceRanges")
	}
	if o["type"] == "ExternalName" {
		o["externalName"] = "db.example.com"
		drop(o, "clusterIP", "ipFamilies", "ipFamilyPolicy")
	}
	if o["type"] == "LoadBalancer" || o["type"] == "NodePort" {
		delete(o, "clusterIP")
		return
	}
	delete(o, "externalTrafficPolicy")
	for _, port := range children(o, "ports") {
		delete(port, "nodePort")
	}
}

func repairSecret(s *source, o Object) {
	if o["type"] != nil && s.chance(0.8) {
		for _, key := range []string{"tls.crt", "tls.key", ".dockerconfigjson", "username", "ssh-privatekey"} {
			ensure(o, "stringData")[key] = "{}"
		}
	}
}
