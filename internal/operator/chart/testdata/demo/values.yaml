say: {a: 1, b: 2}
extra: {enabled: false}
