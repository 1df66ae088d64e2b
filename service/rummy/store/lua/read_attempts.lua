#!lua flags=no-writes
-- Reads a game's refused moves, and whether the game is in Redis, as they stand at one moment.
--
-- KEYS  head, then each seat's list
-- Returns 1 if there is a head, then each list. A key of the wrong type reads as an empty list.
local found = {redis.call('EXISTS', KEYS[1])}
for i = 2, #KEYS do
  local list = redis.pcall('LRANGE', KEYS[i], 0, -1)
  found[i] = list.err and {} or list
end
return found
