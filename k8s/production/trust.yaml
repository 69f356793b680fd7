# Mounts the certificates that vouch for both servers.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: embargo
spec:
  template:
    spec:
      containers:
        - name: embargo
          volumeMounts:
            - {name: trust, mountPath: /etc/embargo/trust, readOnly: true}
      volumes:
        - name: trust
          configMap: {name: embargo-trust}
