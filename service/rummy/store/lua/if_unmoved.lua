#!lua
-- Writes what was derived from a log, unless the log has moved on since it was read.
--
-- KEYS  head, one for each write
-- ARGV  head as seen, then for each write: command, number of arguments, the arguments
-- Returns 1 if it wrote.
if (redis.pcall('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
local at = 2
for i = 2, #KEYS do
  local last = at + 1 + tonumber(ARGV[at + 1])
  redis.call(ARGV[at], KEYS[i], unpack(ARGV, at + 2, last))
  at = last + 1
end
return 1
