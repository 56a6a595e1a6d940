# One server with Prometheus and Grafana, for this machine alone. docs/deployment.md has the steps.
name: tactus

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  tactus:
    <<: *confined
    image: ${TACTUS_IMAGE:-localhost/tactus:latest}
    platform: linux/amd64
    read_only: true
    stop_grace_period: 30s
    # The server's memory budget comes from this limit. With swap, ticks would be late.
    mem_limit: &memory ${MEMORY_LIMIT:-4g}
    memswap_limit: *memory
    environment:
      TACTUS_TOKEN_KEYS: /run/secrets/token-keys
      # Tokens cross only the host's loopback. Put a TLS proxy before these ports to open them to others.
      TACTUS_BEHIND_TLS_PROXY: "true"
      # A proxy passes on the name that the browser used. Any name is safe, since every call needs a token.
      TACTUS_WEB_HOSTS: ${TACTUS_WEB_HOSTS:-*}
      TACTUS_WEB_ORIGINS: ${TACTUS_WEB_ORIGINS:-}
      TACTUS_MAX_ENTITIES: ${TACTUS_MAX_ENTITIES:-1000000}  # What 4 GiB holds, with a save and a rewind.
      # With no host, a client sends its datagrams to the address that its stream has reached.
      TACTUS_UDP_ADVERTISE: "${UDP_HOST:-}:${UDP_PORT:-7420}"
    secrets: [token-keys]
    ports:
      - 127.0.0.1:7420:7420
      - 127.0.0.1:7421:7421
      # Datagrams are encrypted and do not pass through the proxy. UDP_BIND=0.0.0.0 opens this port to others.
      - ${UDP_BIND:-127.0.0.1}:${UDP_PORT:-7420}:7420/udp
    volumes:
      - worlds:/data

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    read_only: true
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../helm/tactus/monitoring/alerts.yaml:/etc/prometheus/alerts.yaml:ro
      - prometheus:/prometheus

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    depends_on: [prometheus]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for Grafana's user admin}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/tactus.json
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - ./grafana-source.yaml:/etc/grafana/provisioning/datasources/tactus.yaml:ro
      - ./grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/tactus.yaml:ro
      - ../helm/tactus/monitoring/dashboard.json:/etc/grafana/dashboards/tactus.json:ro
      - grafana:/var/lib/grafana

secrets:
  token-keys:
    file: ${PUBLIC_KEYS:?give the path of a file that `tactus token public` wrote}

volumes:
  worlds:
  prometheus:
  grafana:
