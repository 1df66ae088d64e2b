#!lua flags=no-writes
-- Reads a log's head and its entries from a seq on, as they stand at one moment.
--
-- KEYS  log, head
-- ARGV  first seq, then optionally COUNT and a limit
-- Returns the head or "", the number of entries in the whole log, and the entries.
local head, length = redis.pcall('GET', KEYS[2]) or '', redis.pcall('XLEN', KEYS[1])
if type(head) ~= 'string' then head = '?' end
if type(length) ~= 'number' then return {head, 1, {''}} end

-- An entry that is out of place is returned as one that cannot be read. Each id is looked at only if the last is wrong.
local found, entries = redis.call('XRANGE', KEYS[1], ARGV[1], '+', unpack(ARGV, 2)), {}
local function in_place(i) return found[i][1] == (ARGV[1] + i - 1) .. '-0' end
local all_in_place = #found == 0 or in_place(#found)
for i = 1, #found do
  entries[i] = (all_in_place or in_place(i)) and found[i][2][2] or ''
end
return {head, length, entries}
