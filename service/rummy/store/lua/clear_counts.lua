#!lua
-- Deletes an app's tallies and leads in one step. In two, a game that a worker counted in between would be lost or
-- counted twice. The keys share the app's slot, so a Cluster lets them go undeclared.
--
-- KEYS  any key of the app, to find its server
-- ARGV  pattern of the app's keys, then each prefix to delete
local cursor = '0'
repeat
  local page = redis.call('SCAN', cursor, 'MATCH', ARGV[1], 'COUNT', 10000)
  cursor = page[1]
  for _, key in ipairs(page[2]) do
    for i = 2, #ARGV do
      if key:sub(1, #ARGV[i]) == ARGV[i] then redis.call('UNLINK', key) end
    end
  end
until cursor == '0'
