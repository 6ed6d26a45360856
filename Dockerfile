# The gRPC server on a CPU. This file has not been built yet; see docs/server.md.
FROM python:3.14-slim AS build
COPY . /source
RUN python -m venv /opt/ccsdk && /opt/ccsdk/bin/pip install --no-cache-dir "/source[server]"

FROM python:3.14-slim
COPY --from=build /opt/ccsdk /opt/ccsdk
RUN useradd --create-home ccsdk
USER ccsdk
EXPOSE 50051
# It refuses to start without CCSDK_TOKEN, --token-file, --client-ca or --no-auth.
ENTRYPOINT ["/opt/ccsdk/bin/ccsdk", "serve", "--host", "0.0.0.0"]
