% Removes from Node the messages in Moved, a list of {Due, Ids}. Their rows in the index stay, since
% a message that arrives meanwhile may need one; the plugin removes each at its time.
Table = list_to_atom("rabbit_delayed_message" ++ atom_to_list(Node)),
Index = list_to_atom(atom_to_list(Table) ++ "_index"),
% Steps through the index, since a match would scan all of it.
KeysAfter = fun From({delay_key, Due, _} = Previous) ->
  case ets:next(Index, Previous) of
    {delay_key, Due, _} = Key -> [Key | From(Key)];
    _ -> []
  end
end,
% Mnesia scans the whole table to delete one object, so a key is deleted whole where it can be.
RemoveUnder = fun(Key, Ids) ->
  All = ets:lookup(Table, Key),
  Held = [Entry || {delay_entry, _, _, Ref} = Entry <- All,
    lists:member(base64:encode_to_string(erlang:md5(term_to_binary(Ref, [{minor_version, 2}]))), Ids)],
  case length(Held) =:= length(All) of
    true -> mnesia:dirty_delete(Table, Key);
    false -> [mnesia:dirty_delete_object(Table, Entry) || Entry <- Held]
  end,
  length(Held)
end,
% In the plugin's own process, so that no message arrives under a key between the look and the delete.
Remove = fun({Due, Ids}) ->
  Caller = self(),
  sys:replace_state(rabbit_delayed_message, fun(State) ->
    % A number sorts before every exchange.
    Caller ! {removed, lists:sum([RemoveUnder(Key, Ids) || Key <- KeysAfter({delay_key, Due, 0})])},
    State
  end, infinity),
  receive {removed, Count} -> Count end
end,
Removed = lists:sum(erpc:call(Node, lists, map, [Remove, Moved])),
ok = erpc:call(Node, mnesia, sync_log, []),
io:format("removed ~b~ndone~n", [Removed]).
