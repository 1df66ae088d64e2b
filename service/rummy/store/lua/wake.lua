#!lua flags=allow-oom
-- Makes a name due now, unless it is due already or a worker has it. That worker looks again when its lease has ended.
--
-- KEYS  due set
-- ARGV  name, channel, notice
local time = redis.call('TIME')
local now, due = time[1] * 1000 + math.floor(time[2] / 1000), tonumber(redis.call('ZSCORE', KEYS[1], ARGV[1]))
if not due or (due > now and due % 1 == 0) then
  redis.call('ZADD', KEYS[1], now, ARGV[1])
  redis.call('PUBLISH', ARGV[2], ARGV[3])
end
