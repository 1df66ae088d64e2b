#!lua
-- Adds one game's signs to an app's counts, once. No ruling changes a finished game's moves, so nothing is replaced.
--
-- KEYS  the games already counted, each hash of counts, each sorted set of events
-- ARGV  game, events kept in a set, JSON list of {name: count} for the hashes, JSON list of {event: time} for the sets
if redis.call('SADD', KEYS[1], ARGV[1]) == 0 then return end

local counts = cjson.decode(ARGV[3])
for i, added in ipairs(counts) do
  for name, count in pairs(added) do
    redis.call('HINCRBY', KEYS[1 + i], name, count)
  end
end
for i, events in ipairs(cjson.decode(ARGV[4])) do
  local key = KEYS[1 + #counts + i]
  for event, time in pairs(events) do
    redis.call('ZADD', key, time, event)
  end
  redis.call('ZREMRANGEBYRANK', key, 0, -1 - ARGV[2])
end
