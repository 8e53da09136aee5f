"""How many calls a function makes at once, how long each may take, and how long its connection is kept."""

AT_ONCE = 16
CONNECT_SECONDS = 2
HURRIED_CONNECT_SECONDS = 0.7
READ_SECONDS = 5
LONGEST_CALL_SECONDS = CONNECT_SECONDS + READ_SECONDS
# After this long idle, a connection is not reused. A call that can't be repeated takes no chances.
IDLE_SECONDS = 50
PROVIDER_IDLE_SECONDS = 3
