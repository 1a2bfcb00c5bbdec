namespace Ballast;

/// <summary>
/// Disposes every device, stream, event and array that is made while it is the innermost scope. It follows
/// <c>await</c>, and the tasks started inside it.
/// </summary>
public sealed class Scope : IDisposable
{
    private static readonly AsyncLocal<Scope?> Current = new();

    private readonly Scope? _outer = Current.Value;
    private readonly List<Resource> _members = [];
    private bool _ended;

    /// <summary>Begins a scope.</summary>
    public Scope() => Current.Value = this;

    /// <summary>Lets a member outlive this scope. It joins the enclosing one, if there is any.</summary>
    public T Keep<T>(T resource) where T : Resource
    {
        lock (_members)
        {
            ObjectDisposedException.ThrowIf(_ended, this);
            if (!_members.Remove(resource))
            {
                return resource;
            }
        }
        Add(_outer, resource);
        return resource;
    }

    /// <summary>Ends the scope and disposes its members.</summary>
    public void Dispose()
    {
        if (Current.Value == this)
        {
            Current.Value = _outer;
        }
        lock (_members)
        {
            _ended = true;
            _members.ForEach(member => member.Dispose());
            _members.Clear();
        }
    }

    internal static void Join(Resource resource) => Add(Current.Value, resource);

    /// <summary>A task may outlive the scope that it was started in, so ended scopes are passed over.</summary>
    private static void Add(Scope? scope, Resource resource)
    {
        while (scope is not null && !scope.TryAdd(resource))
        {
            scope = scope._outer;
        }
    }

    private bool TryAdd(Resource resource)
    {
        lock (_members)
        {
            if (_ended)
            {
                return false;
            }
            if (_members.Count == _members.Capacity)
            {
                _members.RemoveAll(member => member.IsDisposed);
                _members.EnsureCapacity(2 * _members.Count);
            }
            _members.Add(resource);
            return true;
        }
    }
}
