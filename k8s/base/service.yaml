apiVersion: v1
kind: Service
metadata:
  name: embargo
spec:
  selector: {app.kubernetes.io/name: embargo}
  ports:
    - {name: http, port: 80, targetPort: http}
