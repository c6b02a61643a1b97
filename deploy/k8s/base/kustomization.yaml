apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: vasculum

resources:
  - namespace.yaml
  - gateway.yaml
  - label-reader.yaml
  - embedder.yaml
  - search.yaml
  - triton.yaml
  - models.yaml
  - qdrant.yaml
  - ingress.yaml
  - network-policies.yaml

patches:
  - path: service-pod.yaml
    target: { kind: Deployment, labelSelector: app.kubernetes.io/component=service }
  # With one inner service away, the gateway still serves records and says what is wrong.
  - target: { kind: Deployment, name: gateway }
    patch: '[{ "op": "replace", "path": "/spec/template/spec/containers/0/readinessProbe/httpGet/path", "value": "/healthz" }]'

components: [../restricted]

configMapGenerator:
  - name: settings
    envs: [settings.env]
