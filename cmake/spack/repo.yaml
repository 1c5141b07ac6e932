repo:
  namespace: heddle
