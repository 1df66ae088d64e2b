#!lua
-- Deletes an app's tallies and leads in one step. In two, a game that a worker counted in between would be lost or
-- counted twice. The keys share the app's slot, so a Cluster lets them go undeclared.
--
-- KEYS  the app's counting hash
-- ARGV  the rebuild's id, pattern of the app's keys, then each prefix to delete
if redis.call('TYPE', KEYS[1]).ok ~= 'hash' then redis.call('UNLINK', KEYS[1]) end
redis.call('HSET', KEYS[1], 'rebuild', ARGV[1], 'recounted_to', '')

local cursor = '0'
repeat
  local page = redis.call('SCAN', cursor, 'MATCH', ARGV[2], 'COUNT', 10000)
  cursor = page[1]
  for _, key in ipairs(page[2]) do
    for i = 3, #ARGV do
      if key:sub(1, #ARGV[i]) == ARGV[i] then redis.call('UNLINK', key) end
    end
  end
until cursor == '0'
