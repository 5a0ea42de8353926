# Three of the five that take turns fit beside steady, roundtrip and parked. large waits for all of them.
sources:
  - directory: /srv/toys
  - compose: /srv/compose/docker-compose.yml
targets:
  steady: {cpus: 0.2}
  roundtrip: {cpus: 0.2}
  parked: {command: [/srv/toys/steady], cpus: 0.1}
  forked: {command: [/srv/toys/steady, -fork=1]}
  errand: {command: [/srv/toys/steady], duration: 1s}
  large: {command: [/srv/toys/steady], cpus: 1.7}
# The false clock is for our programs. AddressSanitizer, in the toys, does not get along with it.
defaults: {cpus: 0.4, memory: 512M, keep-going: true, env: {LD_PRELOAD: ""}}
budget: {cpus: 1.7, memory: 8G, helpers: 0.5}
disk: {reserve: 4M}
# So that it fills up with the rest.
textfile: /var/lib/fuzzpipe/textfile
notify: [{command: [sh, -c, "grep -vFf /srv/told/unwelcome >>/srv/told/notices"]}]
