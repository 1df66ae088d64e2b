#!lua
-- Changes an app's tallies and leads for one game, unless what the change was worked out from may have changed.
--
-- KEYS  the app's counting hash, then the writes' keys
-- ARGV  the rebuild as seen, the game's bucket, the bucket's revision as seen,
--       then for each write: command, number of keys, number of arguments, the arguments
-- Returns 1 if it wrote.
local now = redis.call('HMGET', KEYS[1], 'rebuild', ARGV[2])
if (now[1] or '') ~= ARGV[1] or (now[2] or '') ~= ARGV[3] then return 0 end
redis.call('HINCRBY', KEYS[1], ARGV[2], 1)

local key, at = 2, 4
while ARGV[at] do
  local name, keys, args = ARGV[at], tonumber(ARGV[at + 1]), tonumber(ARGV[at + 2])
  local words = {unpack(KEYS, key, key + keys - 1)}
  for i = 1, args do words[keys + i] = ARGV[at + 2 + i] end
  redis.call(name, unpack(words))
  key, at = key + keys, at + 3 + args
end
return 1
