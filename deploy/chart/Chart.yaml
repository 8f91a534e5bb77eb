apiVersion: v2
name: jobglot
description: A stateless service that translates jobs between cluster managers
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
