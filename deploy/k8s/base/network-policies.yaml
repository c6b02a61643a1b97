# Label the namespace of your ingress controller vasculum/ingress=true, and Prometheus's vasculum/monitoring=true.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: closed-by-default
spec:
  podSelector: {}
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: gateway
spec:
  podSelector:
    { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [gateway] }] }
  ingress:
    - from:
        - podSelector:
            { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [train] }] }
        - namespaceSelector: { matchLabels: { vasculum/ingress: "true" } }
      ports: [{ port: 8000 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: inner-services
spec:
  podSelector:
    { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [label-reader, embedder, search] }] }
  ingress:
    - from:
        - podSelector:
            { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [gateway] }] }
      ports: [{ port: 8000 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: triton
spec:
  podSelector:
    { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [triton] }] }
  ingress:
    - from:
        - podSelector:
            { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [label-reader, embedder] }] }
      ports: [{ port: 8001 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: qdrant
spec:
  podSelector:
    { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [qdrant] }] }
  ingress:
    - from:
        - podSelector:
            { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [search] }] }
      ports: [{ port: 6333 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: qdrant-peers
spec:
  podSelector:
    { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [qdrant] }] }
  ingress:
    - from:
        - podSelector:
            { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [qdrant] }] }
      ports: [{ port: 6333 }, { port: 6335 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: service-metrics
spec:
  podSelector:
    { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [gateway, label-reader, embedder, search] }] }
  ingress:
    - from:
        - namespaceSelector: { matchLabels: { vasculum/monitoring: "true" } }
      ports: [{ port: 8000 }]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: triton-metrics
spec:
  podSelector:
    { matchExpressions: [{ key: app.kubernetes.io/name, operator: In, values: [triton] }] }
  ingress:
    - from:
        - namespaceSelector: { matchLabels: { vasculum/monitoring: "true" } }
      ports: [{ port: 8002 }]
