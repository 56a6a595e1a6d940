apiVersion: 1
providers:
  - name: tactus
    type: file
    options:
      path: /etc/grafana/dashboards
