# The context is a folder with the program, built with CGO_ENABLED=0.
FROM scratch
COPY groupset-operator /
USER 65532:65532
ENTRYPOINT ["/groupset-operator"]
