services:
  ancestor:
    entrypoint: [/ancestor]
    env_file: ancestor.env
    volumes: ["./deep:/deep"]
