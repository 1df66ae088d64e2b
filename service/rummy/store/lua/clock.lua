#!lua flags=no-writes
-- The time in milliseconds. Unlike TIME, a script can name a key, and so choose its Cluster node.
--
-- KEYS  any key of the node
local time = redis.call('TIME')
return time[1] * 1000 + math.floor(time[2] / 1000)
