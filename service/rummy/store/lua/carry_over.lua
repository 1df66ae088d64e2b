#!lua flags=allow-oom
-- Moves one pair's leads out of release 1.0's keys, unless it has been moved already or a rebuild has emptied them.
-- It frees more than it takes, and a read waits for it, so it runs even when Redis is full.
--
-- KEYS  the two players' partners, the app's players, the app's scores,
--       then 1.0's: three rankings with the app's first, the pair's counts, each favour's events
-- ARGV  the two players, the pair as a ranking names it, its record
local first, second, pair, record = unpack(ARGV)
if redis.call('EXISTS', KEYS[8]) == 0 then return end
redis.call('HSET', KEYS[1], second, record)
redis.call('HSET', KEYS[2], first, '')
redis.call('SADD', KEYS[3], first, second)
redis.call('ZADD', KEYS[4], redis.call('ZSCORE', KEYS[5], pair) or 0, pair)
for ranking = 5, 7 do redis.call('ZREM', KEYS[ranking], pair) end
redis.call('UNLINK', unpack(KEYS, 8))
