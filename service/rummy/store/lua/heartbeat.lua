#!lua
-- Records that an API process is answering, and that the time since any last did was an outage, if it was.
--
-- KEYS  the heartbeat, the outages by their end
-- ARGV  "start", "beat" or "stop"; the longest gap that counts as steady; the shortest that counts as an outage
local MAX_OUTAGES = 1000
local step, steady, outage = ARGV[1], tonumber(ARGV[2]), tonumber(ARGV[3])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local last, last_step = unpack(redis.call('HMGET', KEYS[1], 'at', 'step'))

-- With no heartbeat yet, nothing shows that the service was ever up.
local gap = now - (last or 0)
-- A restart counts however short it was, unless another process kept sending heartbeats through it.
local is_restart = step == 'start' and (last_step == 'stop' or gap > steady)
local is_outage = is_restart or gap >= outage
if is_outage then
  redis.call('ZADD', KEYS[2], now, last or 0)
  redis.call('ZREMRANGEBYRANK', KEYS[2], 0, -MAX_OUTAGES - 1)
end
if is_outage or gap > steady then redis.call('HSET', KEYS[1], 'steady_since', now) end
redis.call('HSET', KEYS[1], 'at', now, 'step', step)
