services:
  rooted:
    image: second:${OTHER}
