services:
  calm: {build: ., env_file: .env, environment: {ASAN_OPTIONS: detect_leaks=0}}
  faulty: {build: ., env_file: .env}
