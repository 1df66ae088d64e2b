#!lua flags=allow-oom
-- Moves the end of a lease, unless the work has since been settled or given a new time.
--
-- KEYS  due set
-- ARGV  name, the new end
local due = tonumber(redis.call('ZSCORE', KEYS[1], ARGV[1]))
if due and due % 1 ~= 0 then redis.call('ZADD', KEYS[1], ARGV[2], ARGV[1]) end
