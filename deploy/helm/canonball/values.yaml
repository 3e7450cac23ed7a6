# Built from deploy/Containerfile, and pushed to a registry of yours.
image: canonball:0.2.0
imagePullSecrets: []

# Secrets that you make; docs/operating.md says how.
database:
  secret: canonball-database
  key: url
workerToken:
  secret: canonball-worker
  key: token

# Between the workers and the servers. Turn it off only where something else encrypts, such as a service mesh.
tls:
  enabled: true
  # A secret of yours with tls.crt, tls.key and ca.crt, for the name RELEASE-server. Without one, the chart
  # makes a certificate that lasts ten years. `helm template` cannot find that again, so it needs a secret.
  secret: ""

server:
  replicas: 2
  # A secret with a canonball.toml that declares trackers, and their token files.
  configSecret: ""
  # Options of `canonball server`, as in canonball.toml.
  options:
    log-format: json
  resources:
    requests: { cpu: 500m, memory: 256Mi }
    limits: { memory: 1Gi }

# What each pool has unless it says otherwise.
workers:
  replicas: 0
  # Options of `canonball worker`. `jobs` should be the CPUs that it requests.
  options:
    log-format: json
    jobs: 4
  resources:
    requests: { cpu: "4", memory: 2Gi }
  # A worker's spool and its cache of probes. They outlast its pod.
  storage:
    size: 1Gi
    className: ""
  # The host's groups that may open /dev/dri, if its device plugin leaves that to you.
  supplementalGroups: []
  runtimeClassName: ""

# `device` is the resource that the vendor's device plugin offers. A worker takes one, and tolerates
# the taint of that name. It exits unless its card works through each API in `require-gpu`. A pool may
# have an `image` of its own. docs/operating.md says which cards each pool serves.
pools:
  nvidia:
    device: nvidia.com/gpu
    nodeSelector: { nvidia.com/gpu.present: "true" }
    options: { require-gpu: [cuda, vulkan, opencl] }
  amd:
    device: amd.com/gpu
    nodeSelector: { feature.node.kubernetes.io/amd-gpu: "true" }
    options: { require-gpu: [vulkan] }
  intel:
    device: gpu.intel.com/i915
    nodeSelector: { intel.feature.node.kubernetes.io/gpu: "true" }
    options: { require-gpu: [vulkan] }
  cpu:
    replicas: 1

ingress:
  host: ""
  className: ""
  tlsSecret: ""
  # Workers send bodies of up to 4 MiB, which is more than some controllers allow by default.
  # The chart tells ingress-nginx that the servers speak HTTPS. Another controller may need its own annotation.
  annotations: {}
