#!lua
-- Adds to a seat's list the refused moves that it lacks, and keeps the latest.
--
-- KEYS  the seat's list
-- ARGV  limit, then the attempts as canonical JSON, which starts with the time and so sorts by it
local attempts, held = redis.call('LRANGE', KEYS[1], 0, -1), {}
local before = #attempts
for _, attempt in ipairs(attempts) do held[attempt] = (held[attempt] or 0) + 1 end
for i = 2, #ARGV do
  held[ARGV[i]] = (held[ARGV[i]] or 0) - 1
  if held[ARGV[i]] < 0 then table.insert(attempts, ARGV[i]) end
end
if #attempts == before then return end

table.sort(attempts)
redis.call('RPUSH', KEYS[1], unpack(attempts))
redis.call('LTRIM', KEYS[1], -math.min(#attempts, ARGV[1]), -1)
