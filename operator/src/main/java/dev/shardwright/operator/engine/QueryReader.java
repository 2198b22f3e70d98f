package dev.shardwright.operator.engine;

import dev.shardwright.operator.engine.QueryShape.Comparison;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import net.sf.jsqlparser.JSQLParserException;
import net.sf.jsqlparser.expression.AnyComparisonExpression;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.ExpressionVisitorAdapter;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.EqualsTo;
import net.sf.jsqlparser.expression.operators.relational.GreaterThan;
import net.sf.jsqlparser.expression.operators.relational.GreaterThanEquals;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.MinorThan;
import net.sf.jsqlparser.expression.operators.relational.MinorThanEquals;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.parser.CCJSqlParserUtil;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.Statement;
import net.sf.jsqlparser.statement.delete.Delete;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.FromItem;
import net.sf.jsqlparser.statement.select.Join;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.update.Update;
import org.jspecify.annotations.Nullable;

/** Takes a {@link QueryShape} from JSqlParser's tree. */
final class QueryReader {
    /** Deep nesting can take the parser exponential time. */
    private static final long PATIENCE_MILLIS = 2000;

    private final List<QueryShape.Source> sources = new ArrayList<>();
    private final List<QueryShape.Filter> filters = new ArrayList<>();
    private boolean summarizes;
    private boolean understood = true;

    private QueryReader() {}

    static Optional<QueryShape> read(String text) {
        ExecutorService thread = Executors.newSingleThreadExecutor();
        try {
            var reader = new QueryReader();
            reader.statement(CCJSqlParserUtil.parse(text, thread, parser -> parser.withTimeOut(PATIENCE_MILLIS)));
            return reader.understood && !reader.sources.isEmpty()
                    ? Optional.of(
                            new QueryShape(List.copyOf(reader.sources), List.copyOf(reader.filters), reader.summarizes))
                    : Optional.empty();
        } catch (JSQLParserException | RuntimeException e) {
            // Its message quotes the statement, so it is not even logged.
            return Optional.empty();
        } finally {
            thread.shutdownNow();
        }
    }

    private void statement(@Nullable Statement statement) {
        switch (statement) {
            case PlainSelect select when none(select.getWithItemsList()) -> select(select);
            case Update update
            when none(update.getWithItemsList()) -> {
                source(update.getTable());
                source(update.getFromItem());
                joins(update.getJoins());
                condition(update.getWhere());
            }
            case Delete delete
            when none(delete.getWithItemsList()) -> {
                source(delete.getTable());
                if (delete.getUsingFromItemList() != null) {
                    delete.getUsingFromItemList().forEach(this::source);
                }
                condition(delete.getWhere());
            }
            case null, default -> understood = false;
        }
    }

    private void select(PlainSelect select) {
        summarizes |= select.getGroupBy() != null
                || select.getDistinct() != null
                || select.getSelectItems().stream()
                        .anyMatch(item -> !(item.getExpression() instanceof Column
                                || item.getExpression() instanceof AllColumns));
        understood &= select.getHaving() == null;
        if (select.getFromItem() instanceof ParenthesedSelect inner
                && select.getWhere() == null
                && none(select.getJoins())) {
            statement(inner.getSelect());
            return;
        }
        source(select.getFromItem());
        joins(select.getJoins());
        condition(select.getWhere());
    }

    private void joins(@Nullable List<Join> joins) {
        for (Join join : joins == null ? List.<Join>of() : joins) {
            understood &= !join.isNatural();
            source(join.getFromItem());
            join.getOnExpressions().forEach(this::condition);
            join.getUsingColumns().forEach(column -> filter(column, Comparison.Join));
        }
    }

    private void source(@Nullable FromItem item) {
        if (item instanceof Table table) {
            String name = name(table.getName());
            sources.add(new QueryShape.Source(
                    table.getSchemaName() == null ? null : name(table.getSchemaName()),
                    name,
                    table.getAlias() == null ? name : name(table.getAlias().getName())));
        } else if (item != null) {
            understood = false;
        }
    }

    private void condition(@Nullable Expression condition) {
        if (condition instanceof AndExpression and) {
            condition(and.getLeftExpression());
            condition(and.getRightExpression());
        } else if (condition instanceof ParenthesedExpressionList<?> list && list.size() == 1) {
            condition(list.getFirst());
        } else if (condition instanceof EqualsTo equals) {
            compare(equals.getLeftExpression(), equals.getRightExpression(), Comparison.Equality);
        } else if (condition instanceof InExpression in && !in.isNot()) {
            compare(in.getLeftExpression(), in.getRightExpression(), Comparison.Equality);
        } else if (condition instanceof Between between && !between.isNot()) {
            compare(between.getLeftExpression(), between.getBetweenExpressionStart(), Comparison.Range);
        } else if (condition instanceof GreaterThan
                || condition instanceof GreaterThanEquals
                || condition instanceof MinorThan
                || condition instanceof MinorThanEquals) {
            var range = (BinaryExpression) condition;
            compare(range.getLeftExpression(), range.getRightExpression(), Comparison.Range);
        } else if (condition != null) {
            columns(condition).forEach(column -> filter(column, Comparison.Other));
        }
    }

    private void compare(Expression left, Expression right, Comparison comparison) {
        List<Column> onLeft = columns(left);
        List<Column> onRight = columns(right);
        Comparison how;
        if (onLeft.size() + onRight.size() == 1) {
            how = (onLeft.isEmpty() ? right : left) instanceof Column ? comparison : Comparison.Other;
        } else {
            how = left instanceof Column && right instanceof Column ? Comparison.Join : Comparison.Other;
        }
        onLeft.forEach(column -> filter(column, how));
        onRight.forEach(column -> filter(column, how));
    }

    private List<Column> columns(Expression expression) {
        var columns = new ArrayList<Column>();
        expression.accept(new ExpressionVisitorAdapter<Boolean>() {
            @Override
            public <S> Boolean visit(Column column, S context) {
                // The parser takes $1 for a name in some places.
                return !column.getColumnName().startsWith("$") && columns.add(column);
            }

            @Override
            public <S> Boolean visit(Select subquery, S context) {
                return giveUp();
            }

            @Override
            public <S> Boolean visit(ParenthesedSelect subquery, S context) {
                return giveUp();
            }

            @Override
            public <S> Boolean visit(AnyComparisonExpression subquery, S context) {
                return giveUp();
            }
        });
        return columns;
    }

    private boolean giveUp() {
        understood = false;
        return false;
    }

    private void filter(Column column, Comparison comparison) {
        Table table = column.getTable();
        filters.add(new QueryShape.Filter(
                table == null || table.getName() == null ? null : name(table.getName()),
                name(column.getColumnName()),
                comparison));
    }

    private static String name(String written) {
        return written.startsWith("\"")
                ? written.substring(1, written.length() - 1).replace("\"\"", "\"")
                : written.toLowerCase(Locale.ROOT);
    }

    private static boolean none(@Nullable Collection<?> items) {
        return items == null || items.isEmpty();
    }
}
