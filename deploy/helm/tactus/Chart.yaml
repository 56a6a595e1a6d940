apiVersion: v2
name: tactus
description: A server for deterministic game worlds, alone on a volume or several on PostgreSQL
type: application
version: 0.1.0
kubeVersion: ">=1.27.0-0"
