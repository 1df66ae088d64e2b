#!lua flags=no-writes
-- Reads one shard's part of a page of some indexes. It is one step, so a game that changes index is not missed.
--
-- KEYS  the indexes
-- ARGV  earliest time, latest time, 1 for newest first, count, then the time and game that the last page ended on
-- Returns for each index: game, time, game, time, ...
local newest_first, pages = ARGV[3] == '1', {}

for i, key in ipairs(KEYS) do
  -- Games of one millisecond are in order of id. Skip those that earlier pages held.
  local seen = 0
  if ARGV[5] == ARGV[newest_first and 2 or 1] then
    for _, game in ipairs(redis.call('ZRANGEBYSCORE', key, ARGV[5], ARGV[5])) do
      if game == ARGV[6] or (game > ARGV[6]) == newest_first then seen = seen + 1 end
    end
  end
  if newest_first then
    pages[i] = redis.call('ZREVRANGEBYSCORE', key, ARGV[2], ARGV[1], 'WITHSCORES', 'LIMIT', seen, ARGV[4])
  else
    pages[i] = redis.call('ZRANGEBYSCORE', key, ARGV[1], ARGV[2], 'WITHSCORES', 'LIMIT', seen, ARGV[4])
  end
end
return pages
