{{- $name := include "jobglot.name" . }}
{{- $image := .Values.image }}
{{- $tls := .Values.tls }}
{{- if and $tls.clientCaSecretName (not $tls.secretName) }}
{{- fail "tls.clientCaSecretName needs tls.secretName, the server's own certificate" }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
{{ include "jobglot.metadata" (list . "") }}
spec:
  {{- if eq (int .Values.replicas.min) (int .Values.replicas.max) }}
  replicas: {{ int .Values.replicas.min }}
  {{- end }}
  selector:
    matchLabels:
      {{- include "jobglot.selector" . | nindent 6 }}
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  minReadySeconds: 30
  template:
    metadata:
      labels:
        {{- include "jobglot.selector" . | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ $name }}
      automountServiceAccountToken: {{ .Values.discovery.enabled | default false }}
      enableServiceLinks: false
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      {{- with $image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- with .Values.nodeSelector }}
      nodeSelector:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with .Values.tolerations }}
      tolerations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      topologySpreadConstraints:
        {{- range list "kubernetes.io/hostname" "topology.kubernetes.io/zone" }}
        - topologyKey: {{ . }}
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "jobglot.selector" $ | nindent 14 }}
          matchLabelKeys: [pod-template-hash]
        {{- end }}
      containers:
        - name: jobglotd
          {{- if $image.digest }}
          image: {{ print $image.repository "@" $image.digest | quote }}
          {{- else }}
          image: {{ print $image.repository ":" ($image.tag | default .Chart.AppVersion) | quote }}
          {{- end }}
          {{- with .Values.extraArgs }}
          args:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          env:
            - {name: JOBGLOTD_LISTEN, value: "0.0.0.0:50051"}
            - {name: JOBGLOTD_PROBE_LISTEN, value: "0.0.0.0:50052"}
            - {name: JOBGLOTD_METRICS_LISTEN, value: "0.0.0.0:9464"}
            - {name: JOBGLOTD_CONFIG, value: /etc/jobglot/config}
            - {name: JOBGLOTD_CACHE_DIR, value: /var/cache/jobglot}
            - {name: JOBGLOTD_DRAIN_DELAY, value: "10"}
            - {name: JOBGLOTD_SHUTDOWN_GRACE, value: "15"}
            - name: JOBGLOTD_THREADS
              valueFrom:
                resourceFieldRef: {resource: limits.cpu}
            - name: JOBGLOTD_MAX_MEMORY_MIB
              valueFrom:
                resourceFieldRef: {resource: limits.memory, divisor: 1Mi}
            {{- if $tls.secretName }}
            - {name: JOBGLOTD_TLS_CERT, value: /etc/jobglot/tls/tls.crt}
            - {name: JOBGLOTD_TLS_KEY, value: /etc/jobglot/tls/tls.key}
            {{- end }}
            {{- if $tls.clientCaSecretName }}
            - {name: JOBGLOTD_TLS_CLIENT_CA, value: /etc/jobglot/client-ca/ca.crt}
            {{- end }}
            {{- if .Values.json.enabled }}
            - {name: JOBGLOTD_HTTP_LISTEN, value: "0.0.0.0:8080"}
            {{- end }}
            {{- if .Values.discovery.enabled }}
            - {name: JOBGLOTD_WATCH_CONFIG_MAPS, value: "true"}
            - {name: JOBGLOTD_WATCH_QUEUES, value: "true"}
            {{- end }}
            {{- if .Values.webhook.enabled }}
            - {name: JOBGLOTD_WEBHOOK_LISTEN, value: "0.0.0.0:9443"}
            - {name: JOBGLOTD_WEBHOOK_CERT, value: /etc/jobglot/webhook-tls/tls.crt}
            - {name: JOBGLOTD_WEBHOOK_KEY, value: /etc/jobglot/webhook-tls/tls.key}
            {{- end }}
            {{- with .Values.extraEnv }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          ports:
            - {name: grpc, containerPort: 50051}
            - {name: probe, containerPort: 50052}
            - {name: metrics, containerPort: 9464}
            {{- if .Values.json.enabled }}
            - {name: http, containerPort: 8080}
            {{- end }}
            {{- if .Values.webhook.enabled }}
            - {name: webhook, containerPort: 9443}
            {{- end }}
          startupProbe:
            grpc: {port: 50052, service: liveness}
            periodSeconds: 1
            timeoutSeconds: 3
            failureThreshold: 120
          readinessProbe:
            grpc: {port: 50052}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            grpc: {port: 50052, service: liveness}
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: config, mountPath: /etc/jobglot/config, readOnly: true}
            - {name: cache, mountPath: /var/cache/jobglot}
            {{- if $tls.secretName }}
            - {name: tls, mountPath: /etc/jobglot/tls, readOnly: true}
            {{- end }}
            {{- if $tls.clientCaSecretName }}
            - {name: client-ca, mountPath: /etc/jobglot/client-ca, readOnly: true}
            {{- end }}
            {{- if .Values.webhook.enabled }}
            - {name: webhook-tls, mountPath: /etc/jobglot/webhook-tls, readOnly: true}
            {{- end }}
      volumes:
        - name: config
          configMap:
            name: {{ $name }}-config
        - name: cache
          emptyDir:
            sizeLimit: 1Gi
        {{- with $tls.secretName }}
        - name: tls
          secret:
            secretName: {{ quote . }}
            defaultMode: 0440
        {{- end }}
        {{- with $tls.clientCaSecretName }}
        - name: client-ca
          secret:
            secretName: {{ quote . }}
            items:
              - {key: ca.crt, path: ca.crt}
        {{- end }}
        {{- if .Values.webhook.enabled }}
        - name: webhook-tls
          secret:
            secretName: {{ required "webhook.enabled needs webhook.secretName" .Values.webhook.secretName | quote }}
            defaultMode: 0440
        {{- end }}
