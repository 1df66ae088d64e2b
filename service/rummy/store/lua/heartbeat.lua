#!lua
-- Records an API process's heartbeat, and any outage that the heartbeat ends.
--
-- KEYS  the latest heartbeat of any process; each process by the time of its latest; the times in which all were
--       silent; the times in which one was. The last two hold each start, scored by its end.
-- ARGV  the process; "start", "beat" or "stop"; then three gaps: the longest that is steady, the shortest that is an
--       outage, and that after which a process counts as gone
local LATEST, PROCESSES, ALL_SILENT, ONE_SILENT = unpack(KEYS)
local MAX_OUTAGES = 1000
local process, step = ARGV[1], ARGV[2]
local steady, outage, gone = tonumber(ARGV[3]), tonumber(ARGV[4]), tonumber(ARGV[5])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local function end_gap(key, since, is_outage)
  if is_outage or now - since >= outage then
    redis.call('ZADD', key, now, since)
    redis.call('ZREMRANGEBYRANK', key, 0, -MAX_OUTAGES - 1)
  end
  if is_outage or now - since > steady then redis.call('HSET', LATEST, 'steady_since', now) end
end

local own = redis.call('ZSCORE', PROCESSES, process)
if own then end_gap(ONE_SILENT, own) end
-- A process may sign off while it is not ready, so doing so does not show that the service is up.
if step == 'stop' then return redis.call('ZREM', PROCESSES, process) end

-- A restart counts however short it was, unless another process kept sending heartbeats through it.
local is_restart = not own and redis.call('ZCOUNT', PROCESSES, now - steady, '+inf') == 0
-- With no heartbeat yet, nothing shows that the service was ever up.
end_gap(ALL_SILENT, redis.call('HGET', LATEST, 'at') or 0, is_restart)
redis.call('HSET', LATEST, 'at', now)
redis.call('ZADD', PROCESSES, now, process)

-- A new process replaces the one that has been silent for longest.
local silent = redis.call('ZRANGEBYSCORE', PROCESSES, '-inf', '(' .. (now - steady), 'WITHSCORES')
for i = 1, #silent, 2 do
  if now - silent[i + 1] >= gone or (i == 1 and step == 'start' and not own) then
    redis.call('ZREM', PROCESSES, silent[i])
    end_gap(ONE_SILENT, silent[i + 1], true)
  end
end
