#!lua
-- Ends the lease on a game's due work. If the log has grown since the job read it, the work is due again now.
--
-- KEYS  due set, head
-- ARGV  game, head as the job saw it, next due time or "", now, due notice
local due = (redis.call('GET', KEYS[2]) or '') == ARGV[2] and ARGV[3] or ARGV[4]
if due == '' then
  redis.call('ZREM', KEYS[1], ARGV[1])
else
  redis.call('ZADD', KEYS[1], due, ARGV[1])
  redis.call('PUBLISH', 'rummy:due', ARGV[5])
end
