FROM golang:1.26.8-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /out/ ./starter ./worker

FROM alpine:3.22 AS plain
RUN apk add --no-cache ca-certificates \
    && adduser -D -u 10001 galateo \
    && install -d -o galateo -m 0700 /data
COPY --from=build /out/ /usr/local/bin/
USER 10001
ENV GALATEO_DATA_DIR=/data
CMD ["worker"]

# For the worker that renders: docker build --target renderer
FROM plain AS renderer
USER root
RUN apk add --no-cache chromium font-dejavu
USER 10001
ENV HOME=/tmp

FROM plain
