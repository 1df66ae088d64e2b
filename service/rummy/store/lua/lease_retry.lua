#!lua
-- Ends the lease of work that has failed, with a delay that doubles at each failure.
--
-- KEYS  due set, this work's count of failures, the work that is failing by the time until which it counts as such
-- ARGV  name, now, first delay, longest delay, how long another try may take
local name, now, longest = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[4])
local retry_at = now + math.min(ARGV[3] * 2 ^ (redis.call('INCR', KEYS[2]) - 1), longest)
redis.call('PEXPIRE', KEYS[2], 2 * longest + ARGV[5])

local due = tonumber(redis.call('ZSCORE', KEYS[1], name))
if due and due % 1 ~= 0 then redis.call('ZADD', KEYS[1], retry_at, name) end

redis.call('ZREMRANGEBYSCORE', KEYS[3], '-inf', now)
redis.call('ZADD', KEYS[3], retry_at + ARGV[5], name)
redis.call('PEXPIRE', KEYS[3], longest + ARGV[5])
