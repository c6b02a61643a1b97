# One image for each extra: docker build -f deploy/Dockerfile --build-arg EXTRAS=gateway -t vasculum-gateway:0.2.0 .
FROM python:3.11.13-slim-bookworm AS build
ARG EXTRAS
ENV VIRTUAL_ENV=/opt/vasculum UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /source
COPY . .
RUN pip install --constraint constraints.txt uv
RUN uv venv "$VIRTUAL_ENV" && uv pip install --constraint constraints.txt ".[$EXTRAS]"

FROM python:3.11.13-slim-bookworm
RUN useradd --uid 10001 --no-create-home vasculum && install -d -o vasculum /data
COPY --from=build /opt/vasculum /opt/vasculum
ENV PATH=/opt/vasculum/bin:$PATH HOME=/tmp VASCULUM_DATA_DIR=/data HF_HOME=/data/hub VASCULUM_LOG_LEVEL=info
USER 10001
EXPOSE 8000
ENTRYPOINT ["vasculum"]
