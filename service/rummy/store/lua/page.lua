#!lua flags=no-writes
-- Reads one shard's part of a page of an index.
--
-- KEYS  index
-- ARGV  earliest time, latest time, 1 for newest first, count, then the time and game that the last page ended on
-- Returns game, time, game, time, ...
local newest_first, seen = ARGV[3] == '1', 0

-- Games of one millisecond are in order of id. Skip those that earlier pages held.
if ARGV[5] == ARGV[newest_first and 2 or 1] then
  for _, game in ipairs(redis.call('ZRANGEBYSCORE', KEYS[1], ARGV[5], ARGV[5])) do
    if game == ARGV[6] or (game > ARGV[6]) == newest_first then seen = seen + 1 end
  end
end
if newest_first then
  return redis.call('ZREVRANGEBYSCORE', KEYS[1], ARGV[2], ARGV[1], 'WITHSCORES', 'LIMIT', seen, ARGV[4])
end
return redis.call('ZRANGEBYSCORE', KEYS[1], ARGV[1], ARGV[2], 'WITHSCORES', 'LIMIT', seen, ARGV[4])
