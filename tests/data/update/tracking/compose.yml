services:
  tracker:
    image: tracking
    build: {context: ., network: host}
    volumes: [./docker:/data]
