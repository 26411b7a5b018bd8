apiVersion: v2
name: stencil
version: 1.0.0
