# Clients send their broker passwords to the gateway, so they reach it by TLS, on port 5671.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: embargo-gateway
spec:
  template:
    spec:
      containers:
        - name: embargo
          env:
            - {name: EMBARGO_GATEWAY_CERTIFICATE, value: /etc/embargo/tls/tls.crt}
            - {name: EMBARGO_GATEWAY_KEY, value: /etc/embargo/tls/tls.key}
          volumeMounts:
            - {name: tls, mountPath: /etc/embargo/tls, readOnly: true}
      volumes:
        - name: tls
          secret: {secretName: embargo-gateway-tls}
---
apiVersion: v1
kind: Service
metadata:
  name: embargo-amqp
spec:
  ports:
    - $patch: replace
    - {name: amqps, port: 5671, targetPort: amqp}
