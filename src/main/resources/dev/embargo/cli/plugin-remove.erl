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
% A number sorts before every exchange. This function must neither use Moved nor make another:
% the interpreter would take far longer over each step.
Remove = fun({Due, Ids}) ->
  length([mnesia:dirty_delete_object(Table, Entry)
    || Key <- KeysAfter({delay_key, Due, 0}),
       {delay_entry, _, _, Ref} = Entry <- ets:lookup(Table, Key),
       lists:member(base64:encode_to_string(erlang:md5(term_to_binary(Ref, [{minor_version, 2}]))), Ids)])
end,
Removed = lists:sum(erpc:call(Node, lists, map, [Remove, Moved])),
ok = erpc:call(Node, mnesia, sync_log, []),
io:format("removed ~b~ndone~n", [Removed]).
